version: 3
image: registry.example.com/refunds/api:1.0.0
replicas: { minimum: 1, maximum: 1 }
