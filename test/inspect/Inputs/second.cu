template <typename Type> __global__ void twice(Type *Value) { *Value *= 2; }

void launchTwice(float *Value) { twice<<<1, 1>>>(Value); }
