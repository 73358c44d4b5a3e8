NVCCFLAGS = -O2 -gencode arch=compute_75,code=sm_75

saxpy: saxpy.cu
	nvcc $(NVCCFLAGS) $< -o $@
