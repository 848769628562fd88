#include "plain.cl"
