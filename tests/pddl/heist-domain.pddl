; A burglar crosses a museum. Guards who see the burglar raise the alarm.
(define (domain heist)
  (:requirements :adl :action-costs)
  (:types burglar guard - person
          key jewel - item
          room)
  (:constants street - room)
  (:predicates (at ?x - (either person item) ?r - room)
               (door ?a ?b - room)
               (locked ?r - room)
               (opens ?k - key ?r - room)
               (has ?b - burglar ?i - item)
               (asleep ?g - guard)
               (alarm))
  (:functions (total-cost) (risk ?r - room) - number)

  (:action sneak
    :parameters (?b - burglar ?from ?to - room)
    :precondition (and (at ?b ?from)
                       (not (= ?from ?to))
                       (or (door ?from ?to) (door ?to ?from))
                       (imply (locked ?to)
                              (exists (?k - key) (and (has ?b ?k) (opens ?k ?to)))))
    :effect (and (not (at ?b ?from))
                 (at ?b ?to)
                 (forall (?g - guard)
                   (when (and (at ?g ?to) (not (asleep ?g))) (alarm)))
                 (increase (total-cost) (risk ?to))))

  (:action take
    :parameters (?b - burglar ?i - item ?r - room)
    :precondition (and (at ?b ?r) (at ?i ?r))
    :effect (and (not (at ?i ?r)) (has ?b ?i) (increase (total-cost) 1)))

  (:action drug
    :parameters (?b - burglar ?g - guard ?here ?there - room)
    :precondition (and (at ?b ?here) (at ?g ?there) (door ?here ?there))
    :effect (and (asleep ?g) (increase (total-cost) 2.5))))
