int urLoaderInit(char **arguments);

int main(int argc, char **argv) { return urLoaderInit(argv + 1); }
