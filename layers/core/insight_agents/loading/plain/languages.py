"""Each meaning's headers in other languages, the surest first."""

# fmt: off
HEADERS = {
    "date": "bestelldatum, rechnungsdatum, verkaufsdatum, kaufdatum, auftragsdatum, belegdatum, "
    "date de commande, date de vente, date de facture, date d achat, fecha de pedido, "
    "fecha de venta, fecha de compra, fecha de factura, data ordine, data vendita, data fattura, "
    "data do pedido, data da venda, data da compra, besteldatum, orderdatum, verkoopdatum, "
    "factuurdatum, data zamowienia, data sprzedazy, data zakupu, siparis tarihi, satis tarihi, "
    "fatura tarihi, tanggal pesanan, tanggal transaksi, tanggal penjualan, waktu pesanan dibuat, "
    "注文日, 注文日時, 受注日, 売上日, 販売日, 購入日, 取引日, 订单日期, 下单时间, 下单日期, "
    "销售日期, 订单创建时间, 交易时间, 訂單日期, дата заказа, datum, fecha, data, tarih, tanggal, "
    "tgl, 日付, 日時, 日期, дата",
    "time": "uhrzeit, heure, hora, ora, tijd, godzina, saat, jam, waktu, 時刻, 时间, время",
    "order": "bestellnummer, bestellnr, bestell id, auftragsnummer, rechnungsnummer, rechnungsnr, "
    "belegnummer, bestellung, numero de commande, n commande, no commande, commande no, "
    "commande n, id commande, numero de facture, n facture, commande, facture, numero de pedido, "
    "id pedido, pedido id, no pedido, n pedido, id venta, id venda, id orden, numero de orden, "
    "numero de factura, pedido, factura, numero ordine, id ordine, n ordine, ordine, bestelnummer, "
    "ordernummer, factuurnummer, bestelling, numer zamowienia, nr zamowienia, id zamowienia, "
    "numer faktury, zamowienie, siparis no, siparis numarasi, siparis id, fatura no, no pesanan, "
    "nomor pesanan, id pesanan, id transaksi, no transaksi, no faktur, 注文番号, 注文id, 受注番号, "
    "伝票番号, 订单号, 订单编号, 订单id, 訂單編號, номер заказа",
    "product": "artikelname, produktname, artikelbezeichnung, produktbezeichnung, produkt, "
    "artikel, bezeichnung, nom du produit, produit, designation, libelle, nombre del producto, "
    "producto, articulo, nome prodotto, prodotto, articolo, nome do produto, produto, productnaam, "
    "artikelnaam, nazwa produktu, nazwa towaru, towar, urun adi, urun, nama produk, nama barang, "
    "produk, barang, 商品名, 品名, 製品名, 商品名称, 产品名称, 商品名稱, 商品标题, 商品, 产品, "
    "товар, наименование, beschreibung, descripcion, descrizione, descricao, omschrijving",
    "sku": "artikelnummer, artikelnr, produkt id, reference produit, id produit, code produit, "
    "id producto, codigo producto, codice prodotto, codice articolo, id prodotto, id produto, "
    "codigo produto, codigo, kod produktu, urun kodu, stok kodu, kode produk, kode barang, "
    "id produk, 商品コード, 商品番号, 品番, 商品编码, 商品编号, 货号, артикул",
    "units": "menge, anzahl, stuckzahl, stuck, stk, verkaufte menge, bestellmenge, absatz, "
    "quantite, quantite vendue, qte, cantidad, cantidad vendida, unidades, unidades vendidas, "
    "cant, quantita, quantita venduta, qta, pezzi, quantidade, quantidade vendida, qtd, qtde, "
    "aantal, hoeveelheid, stuks, ilosc, liczba sztuk, sztuk, adet, miktar, kuantitas, "
    "jumlah terjual, jumlah barang, jumlah produk, terjual, jumlah, jml, 数量, 個数, 販売数, "
    "販売数量, 点数, 销量, 销售数量, 购买数量, 商品数量, 件数, 數量, количество",
    "unit_price": "einzelpreis, stuckpreis, verkaufspreis, prix unitaire, prix de vente, "
    "precio unitario, precio de venta, prezzo unitario, preco unitario, valor unitario, "
    "preco de venda, stukprijs, prijs per stuk, eenheidsprijs, verkoopprijs, cena jednostkowa, "
    "birim fiyat, birim fiyati, satis fiyati, harga satuan, harga jual, 単価, 販売単価, 单价, "
    "單價, preis, prix, precio, prezzo, preco, prijs, cena, fiyat, harga, 価格, 販売価格, 价格, "
    "售价, цена",
    "sales": "umsatz, gesamtpreis, gesamtbetrag, gesamtumsatz, erlos, chiffre d affaires, "
    "montant total, prix total, ventes, ventes nettes, ventas, total venta, total ventas, "
    "venta total, importe total, precio total, monto total, ingresos, importo totale, "
    "prezzo totale, fatturato, vendite, ricavi, valor total, preco total, total venda, "
    "valor da venda, vendas, receita, faturamento, omzet, totaalbedrag, totaalprijs, "
    "wartosc sprzedazy, wartosc, przychod, sprzedaz, toplam tutar, toplam fiyat, satis tutari, "
    "ciro, total harga, total penjualan, jumlah harga, penjualan, pendapatan, 売上, 売上金額, "
    "売上高, 合計金額, 小計, 销售额, 销售金额, 总金额, 总价, 订单金额, 实付金额, 銷售額, выручка, "
    "betrag, summe, gesamt, montant, importe, monto, totale, importo, valor, totaal, bedrag, "
    "kwota, suma, razem, tutar, toplam, jumlah, 金額, 合計, 金额, 合计, сумма",
    "discount": "rabatt, remise, descuento, desconto, sconto, korting, rabat, indirim, diskon, "
    "割引, 値引き, 折扣, скидка",
    "fees": "gebuhren",
    "profit": "gewinn, benefice, ganancia, profitto, lucro, winst, zysk, laba, keuntungan, 利益, "
    "利润",
    "unit_cost": "einkaufspreis, stuckkosten, prix d achat, cout unitaire, costo unitario, "
    "coste unitario, custo unitario, inkoopprijs, cena zakupu, birim maliyet, harga beli, 原価, "
    "进价",
    "cogs": "kosten",
    "currency": "wahrung, devise, moneda, valuta, moeda, waluta, para birimi, mata uang, 通貨, "
    "币种",
    "status": "bestellstatus, statut de commande, statut, estado del pedido, estatus, "
    "stato ordine, status do pedido, situacao, status zamowienia, siparis durumu, durum, "
    "status pesanan, ステータス, 注文ステータス, 注文状況, 订单状态, 状态, 訂單狀態, статус",
    "customer": "kundenname, kunde, kaufer, nom du client, nombre del cliente, nome do cliente, "
    "cliente, comprador, klantnaam, klant, nazwa klienta, klient, musteri adi, musteri, "
    "nama pelanggan, nama pembeli, pelanggan, pembeli, 顧客名, 顧客, 購入者, 客户名称, 客户, 买家, "
    "клиент",
    "customer_id": "kundennummer, kundennr, kunden id, id client, id cliente, codice cliente, "
    "klantnummer, id klienta, musteri no, musteri id, id pelanggan, 顧客id, 顧客番号, 客户id, "
    "客户编号",
    "category": "kategorie, produktkategorie, warengruppe, categorie, categoria, kategoria, "
    "kategori, kategori produk, カテゴリ, カテゴリー, 类别, 品类, 商品类别, категория",
    "brand": "marke, marque, marca, merk, marka, merek, ブランド, 品牌",
    "country": "land, lieferland, pays, pais, paese, nazione, kraj, ulke, negara, 国, 国家, "
    "страна",
    "state": "bundesland, uf, provincia, provincie, wojewodztwo, provinsi, 都道府県, 省份",
    "city": "stadt, ort, ville, ciudad, cidade, citta, stad, plaats, miasto, sehir, kota, 城市, "
    "город",
    "region": "regione, regiao, regio, bolge, wilayah, 地域, 地区, регион",
    "channel": "kanal, vertriebskanal, canal, canal de venta, canale, kanaal, 渠道",
    "campaign": "kampagne",
    "ad_spend": "werbekosten",
    "clicks": "klicks",
    "sessions": "sitzungen",
    "stock": "bestand, lagerbestand, existencias, giacenza, estoque, voorraad, stok, 在庫, 库存",
}
# fmt: on
