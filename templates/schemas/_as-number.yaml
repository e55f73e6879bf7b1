{ type: integer, format: int64, minimum: 0, maximum: 4294967295 }
