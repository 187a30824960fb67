#include "tests/support/model_text.h"
