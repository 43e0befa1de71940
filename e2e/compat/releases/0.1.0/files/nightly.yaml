# Comments are kept with the file.
name: nightly
schedule: '0 2 29 2 *'
timezone: Europe/Berlin
benchmark: latency
sizes: 8,1K
iterations: 20
matrix: { transport: [shm, tcp] }
repeats: 2
