// The page of one answer.

byId("answer").append(questionView(await unpack(pageData())));
