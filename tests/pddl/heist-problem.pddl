(define (problem ruby)
  (:domain heist)
  (:objects kit - burglar
            otto - guard
            brass - key
            ruby - jewel
            hall office vault - room)
  (:init (at kit street) (at otto office) (at brass office) (at ruby vault)
         (door street hall) (door hall office) (door hall vault)
         (locked vault) (opens brass vault)
         (= (total-cost) 0)
         (= (risk street) 1) (= (risk hall) 2) (= (risk office) 1) (= (risk vault) 4))
  (:goal (and (has kit ruby) (at kit street) (not (alarm))))
  (:metric minimize (total-cost)))
