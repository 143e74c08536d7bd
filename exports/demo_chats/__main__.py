from exports.demo_chats import write

write()
