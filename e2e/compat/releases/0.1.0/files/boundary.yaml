name: boundary
benchmark: latency
drill: size-boundary
sizes: 8K,16K
iterations: 5
stallAfter: 3s
narrow: { trials: 2, time: 2m }
