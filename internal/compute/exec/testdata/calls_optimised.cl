#include "calls.cl"
