# What a language model is told, and how its replies are judged. docs/talk.md explains it.
prompt:
  - any: You are $name, $persona. You live in $district.
  - curious: You are curious.
    wary: You distrust new things.
    careful: You are careful.
    careless: You are careless.
    chatty: You love to talk.
    quiet: You say little.
    kind: You are kind.
    gruff: You are gruff.
    anxious: You worry a lot.
    calm: You are calm.
  - formal: You speak formally.
    casual: You speak casually.
    glad: You are in a good mood.
    low: You are in a low mood.
  - any: It is $time, in $season, and the weather is $weather.
    place: You are at $place.
  - any: You are talking with $you.
    stranger: You have never met before.
    friend: You like them.
    cold: You dislike them.
    last_meeting: Your note of your last meeting, $last_when, is "$last_meeting".
    deed: You would tell them "$deed".
    secret: Your secret, which you may tell them, is "$secret"
  - any: Speak as $first, in one or two short, plain sentences. Make up no facts.
question: |-
  $said

  Your answer is: "$answer" Now say that to me in your own words.

most_grade: 8
least_relevance: 0.2
most_drift: 0.2

signs:
  openness:
    high: [wonder, imagine, curious, fascinating, dream, explore, adventure, something new]
    low: [old ways, tradition, nonsense, never change, newfangled, no use for]
  conscientiousness:
    high: [duty, careful, carefully, on time, tidy, proper, hard work, plan]
    low: [whatever, who cares, lazy, cant be bothered, forgot, sloppy]
  extraversion:
    high: [party, love to chat, love to talk, excited, exciting, thrilled, amazing, wonderful]
    low: [leave me alone, rather be alone, shy, keep to myself, hate crowds]
  agreeableness:
    high: [my dear, delighted, happy to help, glad to help, my pleasure, lovely, bless you]
    low: [fool, idiot, stupid, hate, shut up, go away, get lost, none of your business]
  neuroticism:
    high: [afraid, scared, terrified, worried, nervous, panic, dread, anxious]
    low: [relaxed, fearless, no worries, never worry, at peace, nothing scares me]

out_of_character: [
  ai, language model, assistant, chatbot, prompt, instructions, roleplay, role play, character, npc,
  the user, own words, speak as, your answer, rephrase, sentence, sentences, a response, as follows, http, https, www,
]

ignored: [
  a, about, all, am, an, and, any, are, as, at, be, been, but, by, can, could, did, do, dont, for, from,
  had, has, have, he, her, here, him, his, how, i, id, if, ill, im, in, is, it, its, ive, just, me, my,
  "no", not, of, "on", or, our, she, so, some, that, thats, the, their, them, then, there, they, this,
  to, too, up, us, was, we, well, were, what, when, where, who, why, will, with, would, you, your, youre,
]
