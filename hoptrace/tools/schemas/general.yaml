# People, organisations, places and works: encyclopaedias, news and fiction.
name: general

entities:
  Person: {synonyms: [Human, Character, Individual]}
  Organization: {description: "company, institution, team, band", synonyms: [Organisation, Company, Institution]}
  Place: {synonyms: [Location, City, Country, Region]}
  Work: {description: "film, book, song, artwork", synonyms: [CreativeWork, Film, Book]}
  Event:
  Product: software, vehicle, device
  Award:
  Concept: {description: "field, genre, language, species", naming: term}

relations:
  born_in: {from: Person, to: Place, synonyms: [birthplace, place_of_birth]}
  died_in: {from: Person, to: Place, synonyms: place_of_death}
  lived_in: {from: Person, to: Place}
  child_of: {from: Person, to: Person}
  spouse_of: {from: Person, to: Person, synonyms: married_to}
  sibling_of: {from: Person, to: Person}
  studied_at: {from: Person, to: Organization, synonyms: educated_at}
  # Not to a person: a model would file managers here, and a new one would not end the last one's term.
  works_for: {from: Person, to: Organization, synonyms: employed_by}
  member_of:
  led_by: {description: its one head or ruler, to: Person, one_at_a_time: true}
  founded_by: {to: [Person, Organization]}
  owned_by: {to: [Person, Organization]}
  headquartered_in: {from: Organization, to: Place, one_at_a_time: true}
  located_in: {to: Place}
  part_of:
  created_by: {description: "written, composed, built", to: [Person, Organization], synonyms: written_by}
  directed_by: {from: Work, to: Person}
  performed_by: {description: "cast, singer", from: Work, to: [Person, Organization]}
  published_by: {from: [Work, Product], to: Organization}
  took_part_in: {to: Event, synonyms: participated_in}
  won: {to: [Award, Event]}

attributes:
  birth_date: {identifying: true, synonyms: date_of_birth}
  death_date: {identifying: true, synonyms: date_of_death}
  release_date: {identifying: true, synonyms: publication_date}
  founding_date:
  date: of an event
  nationality:
  occupation:
  kind: what sort of thing it is
  population: {one_at_a_time: true}

examples:
  - sentence: Ilse Varnow, born in 1961, has been director of Kelpworks since May 2019.
    entities: {Ilse Varnow: Person, Kelpworks: Organization}
    facts:
      - {subject: Kelpworks, relation: led_by, object: Ilse Varnow, object_role: director, valid_from: 2019-05}
      - {subject: Ilse Varnow, relation: birth_date, object: 1961}
