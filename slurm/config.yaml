# snakemake --cores all --profile slurm
# The account, the partitions and the limits are in gazeleak's own config, under `cluster`.
executor: slurm
jobs: 100
local-cores: 2    # for tables and figures, which stay on the login node
retries: 2        # each doubles a job's memory, time and CPUs
latency-wait: 60
keep-going: true
slurm-init-seconds-before-status-checks: 10
