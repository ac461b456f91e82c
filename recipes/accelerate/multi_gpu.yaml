# accelerate launch --config_file recipes/accelerate/multi_gpu.yaml train.py RECIPE
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
mixed_precision: bf16
num_machines: 1
num_processes: 4  # one for each GPU
