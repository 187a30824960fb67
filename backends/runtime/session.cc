#include "backends/runtime/session.h"
