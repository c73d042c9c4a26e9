# What all characters share. `found_at` names places of baked land.
facts: {harvest: 1, festival: 0}

places:
  home: {indoors: true, daylight: 0.005}
  tavern:
    indoors: true
    found_at: [tavern]
    stocks:
      glass_dirty: {start: 0, most: 30}
  market:
    known: 2
    found_at: [square, pier]
    stocks:
      loaves:
        start: 2 + 2 * locals
        per_hour: 0.13 * locals * harvest
        most: (2 + 2 * locals) * harvest
  square: {known: 2, found_at: [square]}
  fairground: {found_at: [square]}
  workshop: {indoors: true, daylight: 0.005, known: 2, found_at: [garage, bank, hospital]}
  field: {known: 2, found_at: [pier]}
  woods: {known: 2, found_at: [lighthouse, pier]}
  street: {known: 6, found_at: [square, bank, police_station, garage, hospital, tavern]}
  furnace: {}

deeds:
  help: {liking: 0.3, trust: 0.15, text: "{who} helped {whom}"}
  visit: {liking: 0.05, trust: 0.05, text: "{who} called on {whom}"}
  repay: {liking: 0.1, trust: 0.2, text: "{who} paid {whom} back"}
  drive_off: {liking: -0.5, trust: -0.3, text: "{who} drove {whom} off"}

alarms:
  shout: {feeling: -0.05, text: "there was shouting at {place}"}
  theft: {danger: 0.4, feeling: -0.4, text: "{who} stole at {place}"}
  crash: {danger: 0.3, feeling: -0.3, text: "there was a crash at {place}"}
  assault: {danger: 0.7, feeling: -0.6, text: "{who} started a fight at {place}"}
  gunshot: {danger: 0.8, feeling: -0.7, text: "{who} fired a gun at {place}"}
  murder: {danger: 1, feeling: -1, text: "{who} killed a person at {place}"}
  explosion: {danger: 1, feeling: -0.9, hazard_m: 8, text: "something blew up at {place}"}
  fire: {danger: 0.6, feeling: -0.6, hazard_m: 6, text: "there was a fire at {place}"}

knowledge:
  - [bread, is sold at, the market]
  - [ale, is served at, the tavern]
  - [berries, grow in, the woods]
  - [crime, is reported to, the sheriff]

first_names: [
  Ada, Alf, Anya, Arlo, Asha, Bea, Bram, Cass, Cleo, Cyril, Dara, Dov, Edda, Eli, Enid, Ezra, Faye,
  Finn, Gil, Greta, Hal, Hana, Ida, Ines, Ivo, Jem, Juno, Kai, Kit, Lena, Lev, Lotte, Mae, Milo,
  Mina, Ned, Nell, Nico, Noor, Odo, Olive, Oren, Otto, Pia, Pip, Quin, Rafe, Rhea, Rolf, Rosa, Rufus,
  Sami, Saul, Signe, Tam, Tess, Theo, Tilda, Ugo, Una, Vera, Vik, Walt, Wren, Xan, Yara, Yusuf, Zed,
  Zoe, Zora,
]
last_names: [
  Alder, Ash, Barley, Birch, Bramble, Brook, Carter, Clay, Cobb, Cooper, Crane, Dale, Dyer, Fenn,
  Finch, Flint, Frost, Garth, Glover, Hale, Hart, Hawes, Heath, Holt, Ivey, Kemp, Lark, Lea, Marsh,
  Mason, Moss, Nash, Oakes, Pike, Potter, Reed, Rook, Rowan, Sedge, Shaw, Slate, Stone, Tanner,
  Thorn, Vale, Wade, Webb, Weir, Wick, Yew,
]
