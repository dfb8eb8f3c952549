apiVersion: backstage.io/v1alpha1
kind: User
metadata:
  name: guest
spec:
  profile: { email: guest@example.com }
  memberOf: [payments]
---
apiVersion: backstage.io/v1alpha1
kind: Group
metadata:
  name: payments
spec:
  type: team
  children: []
