# A CRD's only version. With: version, status. Add `schema`.
name: ${{ version }}
served: true
storage: true
subresources:
  $if: status
  status: {}
