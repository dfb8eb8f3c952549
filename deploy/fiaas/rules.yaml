- op: add
  path: /rules/-
  value:
    apiGroups: [fiaas.schibsted.io]
    resources: [applications]
    verbs: [list, watch]
- op: add
  path: /rules/-
  value:
    apiGroups: [fiaas.schibsted.io]
    resources: [applications/status]
    verbs: [patch]
- op: add
  path: /rules/-
  value:
    apiGroups: [fiaas.schibsted.io]
    resources: [application-statuses]
    verbs: [create, patch, delete]
