#include "bare.cl"
