#include "backends/catalog.h"
