type: array
items: { type: string }
