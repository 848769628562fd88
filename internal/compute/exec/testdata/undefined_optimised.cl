#include "undefined.cl"
