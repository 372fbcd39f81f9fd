# Kinds of thing and the relations between them, written by a language model. They leave out films
# and the names of MetaQA's relations, so that it can test a reader.
#
# A kind is `its nouns: how its members are named`. A `value` or a `year` is shared by many things.
# A relation is `head > tail | what the tail is to the head | ways to say it`. With `>>`, a head has
# several tails. A way to say it starts with H or T and ends with the other.
art:
  kinds: {painting picture artwork canvas: title, artist painter person: person, museum gallery: place, style movement school: value, year date: year, subject theme topic: value, collector person: person}
  relations:
    - painting > artist | painter, artist, creator | T painted H; H was painted by T; T made H; H was created by T
    - painting > museum | location, home | H hangs in T; H is displayed at T; T exhibits H; H is kept in T
    - painting > style | style, category, kind | H belongs to T; H is classed as T; H falls under T
    - painting > year | year, date, completion date | H was finished in T; H dates from T; H was completed in T
    - painting >> subject | subject, theme, topic | H depicts T; H shows T; H is about T; T is portrayed in H
    - painting >> collector | owner, buyer | T owned H; T bought H; H was acquired by T
    - artist > artist | teacher, mentor | T taught H; H studied under T; H was trained by T
music:
  kinds: {song track tune recording: title, musician singer performer person: person, album record: title, year date: year, style type kind: value, instrument: value, company studio: place}
  relations:
    - song >> musician | performer, singer, vocalist | T sang H; T performs H; H features T; T appears on H; T sings on H
    - song > musician | composer, creator | T composed H; H was composed by T; T came up with H
    - song > musician | producer | T produced H; H was produced by T; T oversaw H
    - song > album | album | H is on T; T includes H; T contains H
    - song > year | year, recording date | H was recorded in T; H was issued in T; H debuted in T
    - song > style | style, type, kind | H is classed as T; H counts as T; H fits into T
    - musician >> instrument | instrument | H plays T; T is played by H
    - album > company | publisher, distributor | T put out H; T distributed H; H was issued by T
books:
  kinds: {book novel volume: title, person novelist: person, publisher press: place, year date: year, tongue dialect: value, keyword word term topic: value, category kind type sort: value, prize award: value}
  relations:
    - book > person | author, creator | T authored H; T penned H; H was authored by T; H is by T
    - book > person | illustrator | T illustrated H; H was illustrated by T; T drew the pictures for H
    - book > person | editor | T edited H; H was edited by T
    - book > publisher | publisher | T published H; H was published by T; T printed H
    - book > year | publication year, publication date | H was published in T; H appeared in T; H was first printed in T
    - book > tongue | tongue, original dialect | H is told in T; H was drafted in T; T is used in H
    - book >> keyword | keyword, topic, subject | H is about T; T describes H; H deals with T; H is indexed under T; T applies to H
    - book > category | category, kind, type | H is shelved under T; H belongs to T; H is classified as T
    - book >> prize | award, prize | H won T; H received T; T was given to H
stage:
  kinds: {opera show production musical: title, person artist: person, theatre venue: place, year season: year, verdict grade mark: value}
  relations:
    - opera > person | conductor | T conducted H; H was conducted by T; T led H
    - opera >> person | performer, player, member | T performed in H; T took part in H; H featured T; T appeared in H; T had a role in H
    - opera > person | choreographer | T choreographed H; H was choreographed by T
    - opera > person | librettist, author | T provided the words for H; T did the text of H; H was scripted by T
    - opera > theatre | venue | H opened at T; T staged H; H was performed at T
    - opera > year | opening year, premiere date | H premiered in T; H opened in T; H was first shown in T
    - opera > verdict | grade, verdict, score | H was judged as T; H was graded as T; H is regarded as T
companies:
  kinds: {company firm business: place, person businessperson: person, city town: place, industry sector field: value, product device: title, year date: year}
  relations:
    - company >> person | founder | T founded H; T started H; H was established by T; T set up H
    - company > person | chief, boss, head | T runs H; T leads H; H is managed by T; T is in charge of H
    - person > company | employer | H works for T; T employs H; H is employed by T
    - company > city | headquarters, location, base | H is based in T; H is located in T; T is home to H
    - company > industry | industry, sector, field | H operates in T; H specialises in T
    - company > company | parent, owner | T owns H; H is a subsidiary of T; H belongs to T
    - product > company | maker, manufacturer | T makes H; H is made by T; T sells H
    - company > year | founding year, start date | H was founded in T; H began in T
    - product > year | launch year, launch date | H was launched in T; H went on sale in T; H was introduced in T
people:
  kinds: {person individual: person, city town village: place, country nation: place, job occupation profession: value, school university college: place, year date: year}
  relations:
    - person > city | birthplace, home town | H was born in T; H comes from T; T is the birthplace of H
    - person > city | residence, address | H lives in T; H resides in T; H settled in T
    - person > year | birth year, date of birth | H was born in T
    - person > year | year of death | H died in T; H passed away in T
    - person > job | job, occupation, profession | H works as T; H earns a living as T
    - person >> school | school, alma mater | H studied at T; H attended T; H graduated from T; T educated H
    - person > person | parent, mother, father | T raised H; H is the child of T; H was born to T
    - person > country | nationality, citizenship | H is a citizen of T; H holds a passport from T
    - city > country | country | H lies in T; H is located in T; T contains H
geography:
  kinds: {country nation state: place, city town: place, river stream: place, sea ocean: place, currency money: value, tongue dialect: value, continent region: value, crop export: value, leader person: person}
  relations:
    - country > city | capital, seat of government | H is governed from T; T serves as capital of H
    - river >> country | course | H flows through T; H crosses T; T is watered by H
    - river > sea | mouth | H empties into T; H ends in T; H drains into T
    - country > currency | currency, money | H pays with T; T is legal tender in H
    - country >> tongue | official tongue, dialect | T is spoken in H; H speaks T
    - country > continent | continent, region | H is in T; H is part of T; T includes H
    - country >> crop | export | H exports T; H grows T; T is produced in H
    - country > leader | president, ruler, leader | T governs H; T rules H; H is led by T
sport:
  kinds: {team club side: title, player athlete person: person, stadium ground arena: place, league division: value, position: value, trophy cup: value, sponsor company: place, year season: year}
  relations:
    - team >> player | player, member | T plays for H; H signed T; T is on H; H fields T
    - team > player | coach, manager, trainer | T coaches H; T manages H; H is trained by T
    - team > player | captain | T captains H; H is captained by T
    - team > stadium | stadium, home ground | H plays at T; T hosts H
    - team > league | league, division | H competes in T; H is ranked in T
    - player > position | position, role | H lines up as T; H is used as T
    - team >> trophy | trophy, title | H won T; H lifted T; T went to H
    - team > sponsor | sponsor, backer | T sponsors H; T funds H; H is backed by T
    - team > year | founding year | H was formed in T; H started in T
medicine:
  kinds: {drug medicine medication: word, disease illness condition: word, symptom sign effect: value, organ: value, germ microbe pathogen: word, company laboratory: place, scientist person: person, year date: year}
  relations:
    - drug >> disease | indication, use | H treats T; H cures T; H is prescribed for T; T is relieved by H
    - drug >> symptom | side effect | H causes T; H leads to T; T results from H
    - disease >> symptom | symptom, sign | H presents with T; T indicates H; H shows as T
    - disease > organ | site, target | H affects T; H attacks T; T is damaged by H
    - disease > germ | cause, pathogen | T causes H; H is caused by T; T is responsible for H
    - drug > company | manufacturer, maker | T manufactures H; H is sold by T
    - drug > scientist | discoverer, inventor | T discovered H; H was developed by T; T invented H
    - drug > year | approval year, approval date | H was approved in T; H was licensed in T
nature:
  kinds: {animal creature species: word, plant herb: word, habitat environment: value, family group class: value, colour shade: value, naturalist person: person, status level: value}
  relations:
    - animal >> plant | food, diet | H eats T; H feeds on T; T is eaten by H
    - animal >> animal | predator, enemy | T hunts H; T preys on H; H is hunted by T
    - animal > habitat | habitat, home | H lives in T; H inhabits T; H is found in T
    - plant > habitat | habitat | H grows in T; H is native to T
    - animal > family | family, class, type | H is a kind of T; H belongs to T; T includes H
    - plant > colour | colour | H is coloured T; H looks T
    - animal > naturalist | discoverer | T described H; H was named by T; T discovered H
    - animal > status | status, abundance | H is listed as T; H is considered T
    - plant >> animal | pollinator | T pollinates H; H is pollinated by T
software:
  kinds: {program game application app: title, developer person: person, platform system: value, licence: value, year date: year, label keyword term word: value, category type kind: value, score mark grade: value, studio company: place, popularity audience: value}
  relations:
    - program > developer | designer, creator | T designed H; T created H; H was designed by T
    - program >> developer | programmer, contributor | T coded H; T worked on H; T contributed to H
    - program >> platform | platform | H runs on T; T supports H; H is available for T
    - program > licence | licence | H is licensed under T; T covers H
    - program > year | launch year, launch date | H was launched in T; H shipped in T; H became available in T
    - program >> label | label, keyword | H is labelled with T; T describes H; H is marked as T; H is associated with T
    - program > category | category, type, kind | H is filed under T; H counts as T
    - program > score | score, review score, grade | H scored T; H was marked as T
    - program > popularity | popularity, download count | H reached T; H attracted T
    - program > studio | publisher | T published H; H is distributed by T
research:
  kinds: {paper article study: title, researcher scientist person: person, journal magazine: title, topic subject field: value, university institute: place, year date: year, method technique: value, agency funder: place}
  relations:
    - paper >> researcher | author | T authored H; T worked on H; H was submitted by T
    - paper > researcher | reviewer, referee | T reviewed H; H was refereed by T
    - paper > journal | journal, venue | H appeared in T; T published H; H was printed in T
    - paper >> topic | topic, subject, theme | H is about T; H discusses T; H concerns T; T is covered by H
    - paper >> paper | reference, source | H cites T; T is cited by H; H builds on T
    - paper > year | year, publication date | H was published in T; H dates from T
    - paper >> method | method | H uses T; H relies on T; T is applied in H
    - researcher > university | affiliation, employer | H works at T; H is affiliated with T; T employs H
    - paper > agency | funder, sponsor | T funded H; H was paid for by T
food:
  kinds: {dish meal recipe: title, ingredient spice: value, cook chef person: person, restaurant inn: place, country region: place, course type kind: value, drink wine: value, city town: place}
  relations:
    - dish >> ingredient | ingredient | H contains T; H is made with T; T goes into H; H needs T
    - dish > cook | inventor, creator | T invented H; H was devised by T; T first cooked H
    - restaurant >> dish | speciality | H serves T; H offers T; T is on the menu at H
    - dish > country | origin, homeland | H comes from T; H originated in T
    - dish > course | course, type, category | H is eaten as T; H is a sort of T
    - dish > drink | accompaniment | H goes well with T; H is served with T
    - restaurant > cook | chef, owner | T runs H; T cooks at H
    - restaurant > city | location | H is in T; H is situated in T
buildings:
  kinds: {building tower bridge: title, architect person: person, city town: place, material: value, style: value, year date: year, purpose function: value}
  relations:
    - building > architect | architect, designer | T designed H; H was planned by T
    - building >> architect | builder, engineer | T built H; H was constructed by T
    - building > architect | patron | T commissioned H; H was ordered by T
    - building > city | location, site | H stands in T; H is located in T
    - building >> material | material | H is made of T; H was built from T; T was used for H
    - building > style | style | H follows T; H is an example of T
    - building > year | construction year, opening date | H was built in T; H opened in T
    - building > purpose | purpose, function, use | H is used for T; H serves as T
voyages:
  kinds: {ship vessel boat: title, sailor person: person, port harbour: place, cargo freight: value, year date: year, class type kind: value}
  relations:
    - ship > sailor | captain, commander | T commanded H; H was captained by T; T was in charge of H
    - ship >> sailor | crew member, crew | T served on H; T sailed on H; H carried T; T was aboard H
    - ship > port | origin, home port | H sails from T; H departs from T
    - ship > port | destination | H is bound for T; H sails to T; H arrives at T
    - ship >> cargo | cargo, load | H carries T; H transports T; T is shipped on H
    - ship > year | launch year | H was launched in T; H entered service in T
    - ship > year | year of loss | H sank in T; H was wrecked in T
    - ship > class | class, type | H is classed as T; H is a type of T
space:
  kinds: {planet world: word, moon satellite: word, astronomer person: person, probe spacecraft mission: title, gas element: value, agency: place, year date: year}
  relations:
    - moon > planet | planet, primary | H orbits T; H circles T; H goes around T
    - moon > astronomer | discoverer | T discovered H; H was found by T; T first saw H
    - moon > year | discovery year, discovery date | H was discovered in T; H was first seen in T
    - probe >> planet | target, destination | H visited T; H explored T; T was photographed by H
    - planet >> gas | component, constituent | H consists of T; H contains T; T is present on H
    - probe > agency | operator | T operates H; T sent H; H was launched by T
