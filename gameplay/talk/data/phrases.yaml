# What players may ask, and how residents answer. docs/talk.md explains it.
words:
  i: I
  me: me
  you: you
  joiner: and
  compass: [north, north-east, east, south-east, south, south-west, west, north-west]
  ago: [[1, just now], [6, not long ago], [20, some hours ago], [44, a day or so ago], [240, some days ago], [1000, long ago]]
  private: [friendship]

topics:
  who:
    words: [who are you, your name, yourself, who is this, what are you called]
    ask: Who are you?
    about: myself
  how:
    words: [how are you, how do you do, how do you feel, how is it going, hows it going, are you well,
      are you ok, are you okay, are you all right, hows life, how have you been, feeling, hungry, tired]
    ask: How are you?
    about: how I was
  gossip:
    words: [news, gossip, rumour, rumours, rumor, rumors, happened, happening, going on, whats new,
      whats up, heard, seen anything, anything else, what else, tell me more, go on]
    ask: Any news?
    about: the news
  place: {ask: "Where is $somewhere?", about: $subject}
  person: {ask: "What about $somebody?", about: $subject}
  thing: {about: $subject}
  us:
    words: [remember me, know me, think of me, about me, like me, trust me, have we met, last time,
      are we friends, who am i]
    ask: What do you think of me?
    about: the two of us
  confide:
    words: [secret, secrets, confide, confess, hiding, between us]
    ask: Have you a secret?
    about: secrets
    rank: 2
  work:
    words: [what do you do, your job, your work, your trade, are you doing, you up to, are you going, busy]
    ask: What are you up to?
    about: my work
  hometown:
    words: [where do you live, your home, your house, where are you from, around here, round here,
      this place, customs, people here, district, village, town, neighbours, neighbors]
    ask: What is it like round here?
    about: home
  friends:
    words: [your friend, your friends, best friend, any friends, who do you like, who do you know]
    ask: Who are your friends?
    about: my friends
  skies:
    words: [weather, rain, raining, snow, snowing, sunny, cold, hot, windy, fog, storm, nice day, lovely day]
    ask: What about this weather?
    about: the weather
  hour:
    words: [what time, the time, how late, what hour]
  favour:
    words: [help, can i do, need anything, what do you need, favour, favor, lend]
    ask: Do you need anything?
    about: lending a hand
  insult:
    words: [idiot, fool, stupid, ugly, hate you, shut up, you stink, you smell, moron, loser]
    rank: 2
    feeling: -0.3
  praise:
    words: [i like you, love you, you are kind, youre kind, you are nice, youre nice, you look well, well done]
    feeling: 0.1
  apology: {words: [sorry, forgive me, apologise, apologize]}
  farewell:
    words: [bye, goodbye, good bye, farewell, see you later, see you soon, good night, goodnight,
      must go, have to go, got to go, gotta go, take care]
    ask: Goodbye.
    rank: 2
    ends: true
  lost: {words: [where, way to, find], rank: 0}
  nobody: {words: [who is, whos, do you know, tell me about], rank: 0}
  thanks: {words: [thanks, thank you, cheers, obliged], rank: 0}
  greeting:
    words: [hello, hi, hey, greetings, good morning, good day, good afternoon, good evening, morning, howdy]
    rank: 0
  assent: {words: [yes, yeah, "no", ok, okay, i see, sure, indeed, really, maybe], rank: 0}
  unknown: {}

lines:
  # Parts of other lines.
  hail:
    formal morning:
      - Good morning
    formal afternoon:
      - Good afternoon
      - Good day to you
    formal evening:
      - Good evening
    not_formal morning:
      - Morning
      - Hello there
    not_formal evening:
      - Evening
      - Hello there
    casual:
      - Hey there
      - Hullo
    night:
      - You're out late
      - A late hour for it
    otherwise:
      - Hello
      - Good day
      - Well met
  pal:
    close:
      - dear $you
      - my dear friend
    stranger formal:
      - traveller
    stranger not_formal:
      - stranger
    otherwise:
      - $you
  aside:
    chatty not_brisk not_cold:
      - $remark
    slow not_quiet not_cold:
      - $remark
    not_quiet not_brisk not_cold:
      - ($remark|)
  remark:
    rain:
      - This rain gets into everything.
      - My boots haven't been dry all day.
    snow:
      - Mind your step in this snow.
      - I can't feel my toes.
    fog:
      - I nearly walked into you in this fog.
    fine not_night:
      - Not a bad sky today.
      - You can't beat a dry day in $season.
    night:
      - Decent folk are in bed by now.
    needs_hunger:
      - Is that bread I smell?
      - Don't mind my stomach.
    anxious:
      - You weren't followed here? No. Of course not.
      - I do hope nothing goes wrong today.
    curious:
      - You must have seen some places.
      - One day I'll see what lies past the hills.
    glad:
      - I've been humming all day.
    is_farmer:
      - The weeds never take a day off.
    is_bartender:
      - Come by for a drink some time.
    is_sheriff:
      - Keep your nose clean.
    is_beggar:
      - You wouldn't have a crust on you?
    is_thief:
      - That's a fine coat. Deep pockets?
    any:
      - Such is life in $district.
      - So it goes.
  prompt:
    brisk:
      - Be quick.
      - What is it?
    gruff not_friend:
      - What do you want?
    helpful:
      - Can I help you?
      - Are you lost?
    formal:
      - How may I be of service?
    slow:
      - No hurry. What's on your mind?
    otherwise:
      - What can I do for you?
      - What brings you here?
  recollect:
    wronged:
      - I haven't forgotten that $deed.
    deed not_wronged:
      - I still remember that $deed.
      - $deed, and I don't forget such things.
    last_meeting:
      - $last_when $last_meeting.
      - $last_meeting, $last_when.
  tidings:
    hearsay:
      - (They say|Word is that|I was told that) $news.
      - I didn't see it myself, but I hear $news.
    not_hearsay:
      - $news_when $news.
      - $news, $news_when. I was there.
  verdict:
    bad anxious:
      - I've hardly slept since.
      - Who's next? That's what I ask.
    bad is_sheriff:
      - I have my eye on it.
    bad:
      - A bad business.
      - What is this place coming to?
    not_bad gruff:
      - Soft, if you ask me.
      - Make of that what you will.
    not_bad not_gruff:
      - There's good in people yet.
      - That's neighbours for you.
  more:
    news:
      - $tidings
  known:
    fact:
      - $fact.
  trouble:
    needs_hunger:
      - I could eat a whole loaf.
      - My stomach thinks my throat's been cut.
    needs_rest:
      - I'm asleep on my feet.
    needs_warmth:
      - I'm chilled to the bone.
    needs_company:
      - It's been a lonely sort of day.
      - You're the first to ask in a long while.
    needs_safety:
      - I keep looking over my shoulder.
    needs_purpose:
      - I ought to be making myself useful.
    otherwise:
      - $aside

  # What a resident says unasked.
  opening:
    cold:
      - Oh. It's you. $recollect
      - You have some nerve. $recollect
      - What now? $recollect
    stranger not_cold:
      - $hail, $pal. $prompt
      - $hail. I don't (know your face|think we've met). $prompt
    stranger not_cold chatty:
      - $hail! A new face! I'm $first. $prompt
    stranger not_cold quiet:
      - $hail.
      - Hm? Oh. $hail.
    friend:
      - $hail, $pal! $recollect
      - $you! I was hoping you'd come by. $recollect
    otherwise:
      - $hail, $pal. $recollect
      - Back again, $pal? $recollect
  tired:
    any:
      - Look at the time! I must get on.
      - I've talked the day away. Another time.
  idle:
    any:
      - Well, if that's all, I'll get on.
      - Lost your tongue? I'll be off then.
  frightened:
    any:
      - Not now! It isn't safe here!
      - I'm not staying for this!
  meeting:
    topics:
      - I talked with $you about $topics
    otherwise:
      - I passed the time of day with $you

  # An answer for each topic.
  greeting:
    again:
      - We've done that part.
      - Yes, hello again.
    cold not_again:
      - Hmph.
      - Say what you came to say.
    otherwise:
      - $hail, $pal. $aside
      - And to you. $prompt
  who:
    again:
      - Still $first.
      - $name, as I said.
    cold not_again:
      - $name. Not that you care.
      - You know well enough that I'm $name.
    formal not_cold not_again:
      - My name is $name. I am $persona.
      - $name, of $district, at your service. I am $persona.
    quiet not_formal not_cold not_again:
      - $name. The $character.
    otherwise:
      - I'm $name. Folk call me $persona.
      - $name, from $district. You could say I'm $persona.
  how:
    again:
      - Much as I was a minute ago.
      - No change since you last asked.
    cold not_again:
      - Worse for seeing you.
      - I was better before you came.
    glad not_cold not_again:
      - (Never better|In fine spirits)! $trouble
      - Very well, and thank you for asking. $trouble
    low not_cold not_again:
      - I've had better days. $trouble
      - Poorly, since you ask. $trouble
    otherwise:
      - (Can't complain|Well enough|Fair to middling). $trouble
      - I'm getting by. $trouble
  gossip:
    cold:
      - I've no news for the likes of you.
      - Get your news from someone else.
    news not_cold:
      - $tidings $verdict
    news not_cold chatty:
      - Oh! Haven't you heard? $tidings $verdict
    news not_cold quiet:
      - Only this. $tidings
    again not_news not_cold:
      - That's all the news I have.
      - You've wrung me dry.
    otherwise:
      - All quiet in $district. $aside
      - No news that I know of. $aside
      - No news is good news.
  place:
    cold:
      - Find $subject yourself.
    here not_cold:
      - This is $subject. You're standing in it. $more
      - Look around you. This is $subject. $known
    near not_cold:
      - $subject is just $way of here. $known $more
      - $subject? A few steps to the $way. $more
    helpful not_here not_near not_cold:
      - Go $way for about $paces paces and you can't miss $subject. $known $more
    otherwise:
      - $subject lies some $paces paces to the $way. $known $more
      - $subject? Head $way, about $paces paces. $more
  person:
    cold:
      - I don't discuss $subject with you.
    likes not_cold:
      - $subject is a good friend of mine. $whereabouts $more
      - I'd trust $subject with my last loaf. $whereabouts $more
    dislikes not_cold:
      - Don't talk to me about $subject. $more
      - I keep well clear of $subject. $more
    acquainted not_likes not_dislikes not_cold:
      - $subject and I pass the time of day. $whereabouts $more
      - I know $subject a little. $whereabouts $more
    otherwise:
      - I only know $subject by name. $whereabouts $more
  whereabouts:
    here:
      - They're right beside us.
    way:
      - They're just $way of us.
    otherwise:
      - Try their house at $address.
      - They live at $address.
  thing:
    any:
      - Everyone knows that $fact.
      - Well, $fact.
      - All I know is that $fact.
    otherwise:
      - I know nothing of $subject.
  us:
    cold:
      - I don't trust you an inch. $recollect
      - Not much. $recollect
    close:
      - There's nobody I trust more. $recollect
      - You're as good as family. $recollect
    friend not_close:
      - I like you, $you. $recollect
      - You've been good to me. $recollect
    stranger not_cold not_friend:
      - We've only just met. Ask me when you've done me a good turn.
      - Too soon to say. I go by what people do.
    otherwise:
      - You seem all right so far. $recollect
      - I haven't made up my mind. $recollect
  confide:
    secret:
      - Come closer. $secret Not a word to anyone.
      - I've told nobody else this. $secret
    close not_secret:
      - You'd be the first to know if I had a secret.
    friend not_close:
      - I like you, but a secret takes more than that. One day, perhaps.
    cold:
      - A secret? To you? Ha!
    otherwise:
      - It wouldn't be a secret if I told just anyone.
      - I keep my secrets for close friends.
  work:
    cold:
      - Minding my own business. Try it.
    doing not_cold:
      - I was $doing until you came along. $craft
      - Just now? $doing. $craft
    walking not_cold:
      - I'm on my way somewhere. $craft
      - Only passing through. $craft
    otherwise:
      - Nothing much just now. $craft
  craft:
    is_farmer:
      - The fields won't tend themselves.
    is_bartender:
      - There's always another glass to wipe.
    is_sheriff:
      - Somebody has to keep the peace.
    is_beggar:
      - I live on what kind people can spare.
    is_thief:
      - I pick up a little here and there.
    otherwise:
      - There's always something to do.
      - It fills the day.
  hometown:
    cold:
      - It was a nicer place before you came.
    otherwise:
      - I live at $home. $ways $manners
      - $district is home. $ways $manners
  ways:
    helpful:
      - We look after each other here.
      - Nobody goes hungry here if we can help it.
    aloof:
      - Folk here keep to themselves.
      - Don't expect favours here.
    otherwise:
      - Folk will help you if they know you.
  manners:
    formal:
      - We set store by good manners.
    casual:
      - Nobody stands on ceremony.
    brisk:
      - And we don't waste words.
    slow:
      - And nobody's ever in a hurry.
  friends:
    cold:
      - You're not one of them.
    best_friend not_cold:
      - $best_friend is my best friend.
      - I'd be lost without my friend $best_friend.
    otherwise:
      - I know plenty of faces but few friends.
      - Friends take time. I'm working on it.
  skies:
    rain not_is_farmer:
      - Wet, wet and more wet.
      - This rain will have the roof in.
    rain is_farmer:
      - The crops are glad of the rain. I'm not.
    snow:
      - Snow like this is best seen through a window.
    fog:
      - I can't see my own feet in this fog.
    windy:
      - This wind would skin a goat.
    chilly:
      - Bitter weather. Wrap up warm.
    hot:
      - Too hot to think.
    fine not_night:
      - Fine weather for $season. (Long may it last|It won't last).
      - Hardly a cloud. I'll take it.
    fine night:
      - A clear night. Look at those stars.
    otherwise:
      - Grey weather. It can't make up its mind.
      - About what you'd expect of $season.
  hour:
    any:
      - It's about $time.
      - $time, or near enough.
  favour:
    cold:
      - I want nothing from you.
    needs_hunger not_cold:
      - A bite of food would be a mercy.
      - Bread, if you have any.
    close not_needs_hunger:
      - You've done so much already. Ask me if you're ever short.
    otherwise:
      - I never say no to a helping hand.
      - Kind of you. A good turn is not forgotten in $district.
  insult:
    gruff:
      - Say that again. I dare you.
      - Takes one to know one.
    anxious:
      - What have I ever done to you?
    formal:
      - I shall pretend I did not hear that.
    friend:
      - That hurts, coming from you.
    any:
      - There's no call for that.
      - Charming.
  praise:
    cold:
      - Sweet words won't mend it.
    gruff not_cold:
      - What are you after?
    otherwise:
      - Oh! Well. Thank you.
      - You'll make me blush.
  apology:
    cold:
      - Sorry is easy to say. Show me.
    otherwise:
      - Think nothing of it.
      - No harm done.
  thanks:
    formal:
      - You are most welcome.
    gruff:
      - Don't make a habit of it.
    any:
      - Any time.
      - Don't mention it.
  assent:
    any:
      - Well then. $aside
      - Just so. $aside
      - Mm. Anything else?
  lost:
    any:
      - I don't know where that is.
      - That's nowhere I know. Are you sure of the name?
  nobody:
    any:
      - The name means nothing to me.
      - That's a new one on me.
  unknown:
    curious:
      - What an odd thing to say! I like it. But I don't follow.
    gruff:
      - Talk sense.
    formal:
      - I beg your pardon? I do not follow.
    any:
      - You've lost me. Ask me for the news or the way somewhere.
      - I wouldn't know about that. $aside
  farewell:
    cold:
      - Good riddance.
      - Don't hurry back.
    friend:
      - Come back soon, $pal.
      - Look after yourself, $pal.
    formal not_cold:
      - I bid you farewell.
    rain not_cold:
      - Goodbye. Try to stay dry.
    night not_cold:
      - Good night. Watch your step.
    otherwise:
      - Goodbye then.
      - Safe travels.
      - See you around.
