# Common words that name further relations, whatever they mean. Only the match between a question's
# word and a fact's can answer those, which is what a relation that is new to a model needs.
# Written by a language model. Like worlds.yaml, they leave out the words of MetaQA.
deeds: >-
  adapted:adapter admired:admirer advised:adviser animated:animator announced:announcer
  appointed approved arranged:arranger assembled:assembler assessed:assessor assisted:assistant
  attacked:attacker attended audited:auditor backed:backer baked:baker blessed booked
  borrowed:borrower brewed:brewer carried:carrier carved:carver catered:caterer chaired
  challenged:challenger checked:checker claimed:claimant cleaned:cleaner coached:coach
  collected:collector commanded:commander commissioned:commissioner compiled:compiler
  completed confirmed consulted:consultant controlled:controller converted:converter cooked:cook
  coordinated:coordinator copied corrected counted covered criticized:critic curated:curator
  decorated:decorator defeated defended:defender delivered demolished destroyed:destroyer
  detected:detector developed:developer donated:donor dressed:dresser drilled engineered:engineer
  engraved:engraver escorted:escort evaluated examined:examiner expanded exported:exporter
  financed:financier finished fixed followed:follower framed funded gathered governed:governor
  guided:guide handled:handler harvested helped:helper hired hosted:host
  hunted:hunter identified imported:importer improved informed:informant inherited:heir
  inspected:inspector inspired installed instructed:instructor insured:insurer
  interpreted:interpreter interviewed:interviewer introduced investigated:investigator invited
  labelled licensed listed loaded maintained mapped marketed measured mixed:mixer
  moderated:moderator modified monitored:monitor narrated:narrator negotiated:negotiator
  nominated observed:observer ordered organized:organizer packed:packer patrolled
  piloted:pilot planned:planner planted:planter polished predicted prepared presented:presenter
  preserved processed:processor programmed:programmer promoted:promoter proposed
  prosecuted:prosecutor provided:provider purchased:purchaser
  raised received:recipient recommended recruited:recruiter refereed:referee registered
  regulated:regulator rejected renovated rented repaired replaced reported:reporter
  represented:representative requested rescued:rescuer researched:researcher restored
  reviewed:reviewer revised saved selected served shaped shipped signed sketched
  solved sorted sponsored:sponsor steered stored submitted
  suggested supervised:supervisor supplied:supplier supported:supporter surveyed:surveyor
  tested:tester tracked:tracker traded:trader transported treated
  trusted tuned tutored:tutor updated verified washed watched witnessed:witness wrapped
roles: >-
  accent address agent alias ally anchor anthem badge banner batch border brand budget cabin
  campus cargo channel chapter climate code colour companion contact cousin currency custom
  deadline depot design district edition emblem engine era fabric flag flavour format
  frequency fuel gate grid guest height income index ingredient key landlord layer level
  license logo mascot medal medium method model mood motto neighbour network nickname
  office origin outcome partner patron pattern period phase platform port price priority purpose
  rank region rival route scale scent sequel series setting shape signal size slogan source
  speed status strength symbol tenant texture tone tool trend uniform unit version weight zone
