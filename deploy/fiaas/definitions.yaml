# Deleting these deletes every Application, and with it what FIAAS deployed and Throughline has not adopted.
# They take any field: Throughline checks an Application itself, and writes the faults to its status.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: applications.fiaas.schibsted.io
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: fiaas.schibsted.io
  scope: Namespaced
  names:
    kind: Application
    plural: applications
    shortNames: [app, fa]
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          x-kubernetes-preserve-unknown-fields: true
      subresources:
        status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: application-statuses.fiaas.schibsted.io
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: fiaas.schibsted.io
  scope: Namespaced
  names:
    kind: ApplicationStatus
    plural: application-statuses
    shortNames: [status, appstatus, fs]
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          x-kubernetes-preserve-unknown-fields: true
