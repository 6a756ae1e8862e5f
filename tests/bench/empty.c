// Linked to the same libraries as repro, this is the least that starting repro could cost.
int main(void) { return 0; }
