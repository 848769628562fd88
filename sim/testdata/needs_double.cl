float tenth(float x) { return x * 0.1; }
