apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: throughline
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: throughline
subjects:
  - kind: ServiceAccount
    name: throughline
    namespace: throughline
