#include "legacy.cl"
