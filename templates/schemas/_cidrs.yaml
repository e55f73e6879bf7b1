# With: most.
type: array
minItems: 1
maxItems: ${{ most }}
items: { type: string, format: cidr }
