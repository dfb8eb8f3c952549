apiVersion: backstage.io/v1alpha1
kind: Component
metadata:
  name: refunds
  description: Pays customers back. Its source is in Gitea, and prod takes no approval from an author
  annotations:
    throughline.dev/source: dir:.throughline
    backstage.io/kubernetes-id: refunds
spec: { type: service, lifecycle: production, owner: payments }
