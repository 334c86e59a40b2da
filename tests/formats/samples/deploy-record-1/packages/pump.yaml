input_boolean:
  pump:
