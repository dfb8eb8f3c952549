# Made-up colleagues of the guest. The demo's Switch user page signs you in as any of them.
apiVersion: backstage.io/v1alpha1
kind: User
metadata: { name: ana }
spec:
  profile: { displayName: Ana Lind, email: ana@example.com }
  memberOf: [payments]
---
apiVersion: backstage.io/v1alpha1
kind: User
metadata: { name: ravi }
spec:
  profile: { displayName: Ravi Nair, email: ravi@example.com }
  memberOf: [release-managers]
---
apiVersion: backstage.io/v1alpha1
kind: User
metadata: { name: ines }
spec:
  profile: { displayName: Ines Duarte, email: ines@example.com }
  memberOf: [identity]
---
apiVersion: backstage.io/v1alpha1
kind: Group
metadata: { name: release-managers, title: Release managers }
spec: { type: team, children: [] }
---
apiVersion: backstage.io/v1alpha1
kind: Group
metadata: { name: identity }
spec: { type: team, children: [] }
