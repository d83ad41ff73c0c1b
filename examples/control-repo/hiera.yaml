---
version: 5
hierarchy:
  - name: One node
    path: "nodes/%{trusted.certname}.yaml"
  - name: One role
    path: "roles/%{::role}.yaml"
  - name: Every node
    path: common.yaml
