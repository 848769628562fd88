#include "verdicts.cl"
