#include <stdlib.h>

int urLoaderInit(const char *adapter, unsigned version, int offset);

int main(int argc, char **argv) { return argc != 4 || urLoaderInit(argv[1], atoi(argv[2]), atoi(argv[3])); }
