apiVersion: v1
kind: Namespace
metadata:
  name: throughline
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: throughline
  namespace: throughline
