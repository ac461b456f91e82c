# On each machine, with an output directory that all of them share:
# accelerate launch --config_file recipes/accelerate/multi_node.yaml --machine_rank N --main_process_ip IP train.py RECIPE
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
mixed_precision: bf16
num_machines: 2
num_processes: 8  # one for each GPU of all machines
main_process_port: 29500
rdzv_backend: static
