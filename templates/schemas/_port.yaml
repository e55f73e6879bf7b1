{ type: integer, format: int32, minimum: 1, maximum: 65535 }
