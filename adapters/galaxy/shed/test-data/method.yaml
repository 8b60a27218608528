column: {name: Waters ACQUITY UPLC BEH C18, length: 100, id: 2.1, particle.size: 1.7, temperature: 40, flowrate: 0.4}
eluent:
  A: {h2o: 100, formic: 0.1%}
  B: {acn: 100, formic: 0.1%}
gradient:
  - {t: 0, B: 5}
  - {t: 14, B: 95}
