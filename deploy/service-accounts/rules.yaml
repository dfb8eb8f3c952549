- op: add
  path: /rules/-
  value:
    apiGroups: ['']
    resources: [serviceaccounts]
    verbs: [get, list, watch, create, patch, delete]
- op: add
  path: /rules/-
  value:
    apiGroups: [rbac.authorization.k8s.io]
    resources: [rolebindings]
    verbs: [get, list, watch, create, patch, delete]
- op: add
  path: /rules/-
  value:
    apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles]
    resourceNames: [view]
    verbs: [bind]
