#include "ordering.cl"
