# For stages with fiaasApplications: FIAAS's two kinds, which its daemon used to install, and the rights to serve them.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - definitions.yaml
patches:
  - path: rules.yaml
    target: { kind: ClusterRole, name: throughline }
