"""How well a model agrees with listeners: scores, intervals, the report and the scorecard."""
