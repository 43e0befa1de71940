name: cluster
schedule: '0 30 3 * * 0'
timezone: UTC
command: [mpirun, -np, '{np}', ./osu_bw, -m, '{sizes}']
directory: /srv/osu
sizes: 1:4M
slurm: { partition: batch, account: fabric, nodes: 2, time: 30m, constraint: ib, reservation: tests, qos: low, exclusive: false }
matrix: { np: [2, 4], mpi: [/opt/openmpi, 'module:gcc/12 openmpi/5'], env.UCX_RNDV_THRESH: [8K, 64K] }
