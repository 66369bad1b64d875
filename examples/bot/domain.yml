version: "3.1"

intents:
- add_event
- book_trip
- cancel_event
- cancel_order
- cancel_trip
- check_event
- check_trip
- find_music
- order_item
- play_music
- remove_music
