law: Which law governs?
audit:
  question: May one party audit or inspect the other's records?
  type: boolean
notice:
  question: How much notice ends it?
  unit: days
