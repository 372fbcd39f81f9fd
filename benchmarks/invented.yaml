# Model-written. For each relation, questions about its head, X: two for dev and then two for test.
# The first of each two keeps the relation's word in another form, and the second has none of its words.
sword:
  forged_by: [Who forged X?, Which smith made X?, By whom was the sword X forged?, Who hammered X into shape?]
  stolen_by: [Who stole X?, Which thief took X?, Who is accused of stealing X?, Who ran off with X without permission?]
  hidden_in: [Where did they hide X?, Where is X concealed?, What is the hiding place of X?, Where is X kept out of sight?]
  made_of: [What is X made from?, Which metal does X consist of?, What was used to make X?, What material is the blade X?]
  named_after: [After whom did X get its name?, Who is X called in honour of?, Whose name does X bear?, Who is the eponym of X?]
  broken_by: [Who broke X?, Who shattered X?, Who is to blame for breaking X?, Who snapped X in two?]
dragon:
  feeds_on: [What does X feed on?, What does the dragon X eat?, On what is X fed?, What is the diet of X?]
  afraid_of: [Of what is X afraid?, What frightens X?, What makes X afraid?, What does X fear?]
  tamed_by: [Who tamed X?, Who domesticated X?, Who succeeded in taming X?, Who made X obedient?]
  slain_by: [Who slew X?, Who killed X?, Who is the slayer of X?, At whose hands did X die?]
  nests_in: [Where does X nest?, Where does X lay its eggs?, Where is the nest of X?, Where does the dragon X make its home?]
  guards: [What is guarded by X?, What does X protect?, What is X guarding?, What does X keep watch over?]
spell:
  invented_by: [Who invented X?, Who first came up with X?, Who is the inventor of X?, Which wizard devised X?]
  taught_at: [Where do they teach X?, At which school can I learn X?, Which academy teaches X?, Where do students study X?]
  banned_by: [Who banned X?, Who outlawed the spell X?, Who put a ban on X?, Who forbade the use of X?]
  requires: [What is required by X?, What do I need in order to cast X?, What is the requirement of X?, What is necessary for X?]
  heals: [What is healed by X?, Which sickness does X cure?, What can X heal?, What is X a remedy for?]
  translated_by: [Who translated X?, Who put X into another language?, Who is the translator of X?, Who rendered X in our own tongue?]
