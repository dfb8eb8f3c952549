apiVersion: apps/v1
kind: Deployment
metadata:
  name: tickets
  annotations:
    # Lets that entity have this app, and run its checks here.
    throughline.dev/entity: component:default/tickets
  labels:
    app.kubernetes.io/name: tickets
    app.kubernetes.io/part-of: tickets
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: tickets
  template:
    metadata:
      labels:
        app.kubernetes.io/name: tickets
        app.kubernetes.io/part-of: tickets
    spec:
      containers:
        - name: tickets
          image: traefik/whoami:v1.11.0
          ports:
            - containerPort: 80
