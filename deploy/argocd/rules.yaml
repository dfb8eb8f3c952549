- op: add
  path: /rules/-
  value:
    apiGroups: [argoproj.io]
    resources: [applications]
    verbs: [get, list, watch, patch]
- op: add
  path: /rules/-
  value:
    apiGroups: [argoproj.io]
    resources: [applicationsets]
    verbs: [get]
