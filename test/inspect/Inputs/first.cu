__global__ void fill(int *Out) { *Out = 1; }

int main() { fill<<<1, 1>>>(nullptr); }
